"""Sizes above which input is refused. docs/formats.md and docs/api.md list them for users."""

MIB = 1024 * 1024

FILE_BYTES = 256 * MIB  # one file, one request body, or all members of one archive
CANVAS_SIDE = 30_000
PIXELS = 100_000_000  # one picture or canvas
ELEMENTS = 50_000
TEXT_CHARS = 100_000  # in one element
COORDINATE = 1e7

HTML_CHARS = 400_000  # without its data: URIs
HTML_ELEMENTS = 5_000
HTML_DEPTH = 100
HTML_CPU_S = 20  # of Chromium, for one page
HTML_MEMORY_MIB = 1024  # that Chromium may grow by for one page

BATCH_ACTIONS = 100
TYPED_CHARS = 5_000  # in one batch
WAIT_S = 100  # waits and held keys of one batch, added up
WHEEL_CLICKS = 100
KEY_PRESSES = 100  # chords of one action, repeats included

DESKTOP_MEMORY_MIB = 2048  # this and the next two are the defaults of settings
WORKER_MEMORY_MIB = 2048
BUSY_S = 20  # CPU time that an app may take for one piece of work
WORKER_CPU_S = 60  # for reading or scoring one document

STEPS = 100_000  # of one episode
FORKS = 256  # children of one request
INSTRUCTION_CHARS = 10_000
BRIEF_CHARS = 20_000
IDEMPOTENCY_KEY_CHARS = 200
REQUEST_BYTES = MIB  # a request or message that holds no design

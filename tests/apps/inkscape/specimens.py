"""Small pieces of SVG, each for a cell of 300 x 150 px. `@` stands for an id prefix that is the specimen's own."""

# ruff: noqa: E501
from bridge.tasks import artwork

CELL = 300, 150
PICTURE = artwork.hills(90, 60, "#5a4fcf", "#ffc48c", "#2b1b4d")
LONG = "The quick brown fox jumps over the lazy dog, twice a day."
FRAME = '<defs><rect id="@f" x="20" y="10" width="260" height="135"/></defs>'
RAMP = '<stop offset="0" stop-color="red"/><stop offset="1" stop-color="blue" stop-opacity=".5"/>'


def text(body, style="", x=20, y=40, more=""):
    style = f"font-family:Lato;font-size:24px;{style}"
    return f'<text xml:space="preserve" x="{x}" y="{y}" style="{style}" {more}>{body}</text>'


def lines(*parts):
    return "".join(f'<tspan sodipodi:role="line" x="0" y="0">{part}</tspan>' for part in parts)


def span(body, style):
    return f'<tspan style="{style}">{body}</tspan>'


def framed(body, style="", frame=FRAME):
    return frame + text(body, f"white-space:pre;shape-inside:url(#@f);{style}")


def flow_root(body, style=""):
    region = '<flowRegion><rect x="20" y="10" width="260" height="135"/></flowRegion>'
    return f'<flowRoot xml:space="preserve" style="font-family:Lato;font-size:22px;{style}">{region}{body}</flowRoot>'


def image(more="", box='x="20" y="20" width="150" height="100"'):
    return f'<image {box} {more} xlink:href="{PICTURE}"/>'


TEXT = {
    "trailing spaces, centred": text(lines("one ", "two      ", "   three"), "text-anchor:middle", x=150),
    "trailing spaces, right": text(lines("one ", "two      ", "three"), "text-anchor:end", x=280),
    "blank lines": text(lines("", "one", "", "two"), "line-height:1.1", y=20),
    "blank line of another size": text(lines("one") + '<tspan sodipodi:role="line" font-size="50"/>' + lines("two")),
    "line height in per cent": text(lines("one", span("two", "font-size:40px"), "three"), "line-height:150%"),
    "line height in px": text(lines("one", "two", "three"), "line-height:45px"),
    "line height of zero": text(lines(span("one", "line-height:1.6"), span("two", "line-height:1.6")), "line-height:0"),
    "mixed fonts": text(lines("one", span("two", "font-family:Pacifico"), span("三 three", "font-family:Poppins"))),
    "newlines kept": text("one   \ntwo\n\nthree", "white-space:pre;text-anchor:end", x=250, y=30),
    "newline that ends a line": text(lines("one\n", "two"), "white-space:pre"),
    "collapsed spaces": '<text x="20" y="50" font-size="24">\n a   b\n<tspan fill="red"> c </tspan>\n d\ne</text>',
    "tabs": text("a\tb\t\tc"),
    "odd spaces": text("a\u00a0b\u2003c\u2009d\u200be soft\u00adhyphen"),
    "placed spans": text('<tspan x="20" y="40">one</tspan><tspan x="150" y="40">two</tspan><tspan x="40" y="99">3</tspan>'),
    "stepped spans": text('<tspan x="20" dy="1.2em">one</tspan><tspan x="20" dy="1.5em">two</tspan>'),
    "placed letters": text("AVATAR", x="20 50 90 120 170 200"),
    "manual kerning": text("AVATAR WAVY AVATAR", more='dx="0 0 5 -2 0 9" dy="0 0 8 0 -8"'),
    "letter and word spacing": text(lines("wide apart", "words"), "letter-spacing:4px;word-spacing:20px;text-anchor:end", 280),
    "spaced ligatures": text("office waffle fifty", "letter-spacing:3px"),
    "no ligatures": text("office waffle fifty fjord", "font-variant-ligatures:none"),
    "spaced script": text("today, café waffle", "font-family:Pacifico;letter-spacing:3px"),
    "raised and lowered": text("x" + span("2", "baseline-shift:super;font-size:65%") + "H" + span("2", "baseline-shift:sub")),
    "decorated": text("a " + span("link " + span("here", "font-weight:700"), "text-decoration:underline") + " gone"),
    "central baseline": text("Central", "font-size:60px;dominant-baseline:central", y=75),
    "middle baseline": text("Middle", "font-size:60px;dominant-baseline:middle", y=75),
    "hanging baseline": text("Hanging", "font-size:60px;dominant-baseline:hanging"),
    "top baseline": text("Top", "font-size:60px;dominant-baseline:text-before-edge"),
    "bottom baseline": text("Bottom", "font-size:60px;dominant-baseline:text-after-edge", y=100),
    "weights": text(lines(*(span(f"Weight {w} wwwwwwww", f"font-weight:{w}") for w in (100, 500, 600, 800)))),
    "missing faces": text(lines("Never slanted", span("nor bold", "font-family:Bebas Neue")), "font:italic bold 34px Pacifico"),
    "variable font": text(lines(*(span("Noto Sans wwwww", f"font-family:Noto Sans;font-weight:{w}") for w in (200, 600)))),
    "variable axis": text("Arimo wwwwwwww", "font-family:Arimo;font-variation-settings:'wght' 700"),
    "stand-ins": text(lines(*(span(f"{f} wwww", f"font-family:{f}") for f in ("Arial", "serif", "monospace", "Sans")))),
    "font lists": text(lines(*(span("Which font is it?", f"font-family:{f}") for f in ("Nope", "Nope,serif", "'Lato Black'")))),
    "fallback": text(lines("a 测试 中文 b → ☎", "Привет мир Καλημέρα", "नमस्ते दुनिया สวัสดี ครับ"), "font-family:Poppins"),
    "emoji": text(lines("good 😀 day ☕ ❤️ ok", "👍🏽 👨‍👩‍👧 🇸🇪 1️⃣ end", span("🎂 bold 🎂 end", "font-weight:700"))),
    "right to left": text(lines("שלום עולם (40%) abc!", "مرحبا بالعالم  "), "direction:rtl", x=280),
    "right to left, at the end": text(lines("שלום עולם   ", "abc def."), "direction:rtl;text-anchor:end"),
    "Hebrew in English": text(lines("say שלום עולם now", "שלום עולם!")),
    "spaced Arabic": text(lines("abc שלום עולם def", "مرحبا بالعالم"), "letter-spacing:4px"),
    "stretched and turned": text("Stretch", more='transform="rotate(10) scale(2,1.2)"'),
    "mirrored": text("Mirror", more='transform="matrix(-1,0,0,1,200,0)"'),
    "tiny units": text(lines("Millimetres", "again"), "font-size:3px", 2, 5, 'transform="scale(10)"'),
    "inline size": text(LONG, "inline-size:200px;white-space:pre"),
    "inline size, centred": text(LONG, "inline-size:200px;white-space:pre;text-anchor:middle;text-align:center", 150),
    "inline size, right to left": text("שלום עולם " * 5, "inline-size:200px;white-space:pre;direction:rtl", 280),
    "inline size, long word": text("Donaudampfschifffahrtsgesellschaft ok", "inline-size:200px"),
    "inline size with lines": text(lines("one two three four five six", "seven"), "inline-size:200px"),
    "inline size, too narrow": text("ab Donaudampf cd", "inline-size:60px"),
    "line with a larger style": text(f'<tspan sodipodi:role="line" font-size="50">{span("one", "font-size:20px")}</tspan>' + lines("two")),
    "placed spans, centred": text('<tspan x="150" y="40">one </tspan><tspan x="150" y="80">two </tspan>', "text-anchor:middle;letter-spacing:12px"),
    "spaced, right to left": text(lines("שלום עולם", "שלום abc"), "direction:rtl;text-anchor:middle;letter-spacing:10px", x=150),
    "kerned and centred": text(lines("AVATAR"), "text-anchor:middle", 150, more='dx="30 0 25 0 20"'),
    "kerned, right to left": text("שלום עולם", "direction:rtl;text-anchor:middle", 150, more='dx="20 0 -15 0 -20"'),
    "ending against the direction": text(lines("abc שלום", "שלום עולם", "abc שלום"), "letter-spacing:12px;text-anchor:end", 280),
    "frame, taller word wraps": framed("The quick brown " + span("foxes", "font-size:50px") + " jump"),
    "frame": framed(LONG + "\nNew paragraph"),
    "frame, justified": framed(LONG + "\nNew paragraph", "text-align:justify"),
    "frame, right with spaces": framed("one   \nThe quick brown fox     jumps over ", "text-align:end"),
    "frame, long word": framed("a Donaudampfschifffahrtsgesellschaftskapitän ok"),
    "frame, mixed sizes": framed("The quick " + span("brown fox", "font-size:40px") + " jumps over the lazy dog"),
    "frame, Chinese": framed("一杯清茶，半日闲情。欢迎来山间小院，品尝今年的新茶。"),
    "frame, hyphens": framed("a well-known up-to-date state-of-the-art either/or http://a.example/b"),
    "frame, padded": framed(LONG, "shape-padding:15"),
    "frame, kerning ignored": framed('<tspan dx="0 20 20" dy="0 9">kerned</tspan> text'),
    "frame, overflowing": framed(LONG * 3),
    "frame, too narrow": framed("ab Donaudampf cd", frame=FRAME.replace("260", "60")),
    "frame, barely too narrow": '<defs><rect id="n" x="20" y="20" width="69.2" height="120"/></defs>'
    '<text style="font-size:40px;font-family:Lato;white-space:pre;shape-inside:url(#n)">300</text>',
    "frame, too low": framed("Hidden", frame=FRAME.replace("135", "15")),
    "frame, moved": framed(LONG, frame=FRAME.replace("/>", ' transform="matrix(.8,0,0,1,30,5)"/>')),
    "flow root": flow_root(f"<flowPara>{LONG}</flowPara><flowPara>End</flowPara>"),
    "flow root, centred": flow_root(
        '<flowPara>One <flowSpan font-weight="bold">two</flowSpan>  </flowPara><flowPara style="font-size:40px">3</flowPara>',
        "text-align:center;line-height:125%",
    ),
    "large spaced ligatures": text("ffi fi", "font-size:130px;letter-spacing:8px", y=120),
    "barely spaced syllables": text("नमस्ते दुनिया किताब", "letter-spacing:.3px"),
    "digits in a right-to-left paragraph": text("שלום 123 עולם", "direction:rtl", 280),
    "thin outline": text("Thin", "font-size:140px;font-weight:300;stroke:black;stroke-width:4", y=120),
    "thin outline, faded": text("Thin", "font-size:99px;stroke:black;stroke-width:2.5;opacity:.5", y=120),
    "text-transform": text("upper case", "text-transform:uppercase"),
    "visibility": text("a " + span("hidden", "visibility:hidden") + " word"),
    "hidden span": text("a" + span("gone", "display:none") + "b"),
    "clipped text": '<clipPath id="@c"><circle cx="90" cy="40" r="50"/></clipPath>' + text(LONG[:20], "clip-path:url(#@c)"),
}  # fmt: skip

SHAPES = {
    "rounded": '<rect x="20" y="20" width="99" height="99" rx="20"/><rect x="150" y="20" width="99" height="99" rx="45" ry="15"/>',
    "units": '<rect x="5mm" y="12pt" width="1in" height="2cm" fill="teal"/><circle cx="12em" cy="4pc" r="30px"/>',
    "colours": '<g color="orange"><rect width="60" height="99" fill="currentColor"/><rect x="70" width="60" height="99" fill="rgb(10%,50%,90%)"/>'
    '<rect x="140" width="60" height="99" fill="hsl(120,50%,50%)"/><rect x="210" width="60" height="99" fill="#f0a"/></g>',
    "nested transforms": '<g transform="translate(150,20) rotate(30)"><g transform="scale(2,1) skewX(20)"><rect width="40" height="50" fill="gold" stroke="navy" stroke-width="6"/></g></g>',
    "arcs": '<path d="M30 80a40 30 20 1 1 60 20zm120-50q40-30 60 20t50 30s-50 60-90 10h-10v-20" fill="pink" stroke="black"/>',
    "packed arc flags": '<path d="M30 80a40 40 0 1160 20a9 9 0 00-9-9z"/>',
    "fill rules": '<polygon points="70,10 99,100 22,45 118,45 41,100" fill-rule="evenodd"/><polyline points="220,10 249,100 172,45 268,45"/>',
    "caps and dashes": '<g stroke="black" stroke-width="10"><line x1="20" y1="20" x2="280" y2="40" stroke-dasharray="20 10 5"/>'
    '<path d="M20 70H275" stroke-linecap="round" stroke-dasharray="0 20"/><path d="M280 130L20 100" stroke-linecap="square"/></g>',
    "dot": '<path d="M50 50h0" stroke="black" stroke-width="40" stroke-linecap="round"/>',
    "dash offset": '<path d="M20 70H280" stroke="black" stroke-width="20" stroke-dasharray="40 30" stroke-dashoffset="25"/>',
    "dashed frame": '<rect x="20" y="20" width="250" height="99" rx="20" fill="none" stroke="black" stroke-width="8" stroke-dasharray="40 30"/>',
    "mitre limit": '<path d="M20 40L180 70L20 100" fill="none" stroke="black" stroke-width="20" stroke-miterlimit="10"/>',
    "stroke below": '<circle cx="80" cy="70" r="40" fill="gold" stroke="navy" stroke-width="30" paint-order="stroke"/>',
    "unscaled stroke": '<rect x="2" y="4" width="20" height="20" transform="scale(10,4)" fill="none" stroke="red" stroke-width="8" style="vector-effect:non-scaling-stroke"/>',
    "translucent stroke": '<rect x="30" y="30" width="200" height="80" fill="red" stroke="blue" stroke-width="30" opacity=".5" stroke-opacity=".6"/>',
    "box gradient": f'<linearGradient id="@g" x2="1" y2="1">{RAMP}</linearGradient><rect x="9" y="9" width="280" height="99" fill="url(#@g)"/>',
    "linked gradient": f'<linearGradient id="@s">{RAMP}</linearGradient><radialGradient id="@g" xlink:href="#@s" gradientUnits="userSpaceOnUse" cx="0" cy="0" r="50"'
    ' gradientTransform="matrix(2,.5,0,1,150,70)"/><ellipse cx="150" cy="70" rx="130" ry="60" fill="url(#@g)" stroke="url(#@s)" stroke-width="9"/>',
    "missing paint": '<rect width="99" height="99" fill="url(#nowhere) green"/><rect x="120" width="99" height="99" fill="url(#nowhere)"/>',
    "style sheet": "<style>.@a{fill:red} g>.@b{fill:blue!important} #@i{stroke:black;stroke-width:9}</style>"
    '<rect class="@a" fill="green" width="99" height="99"/><rect id="@i" class="@a @b" x="120" y="9" width="99" height="99" style="fill:green"/>',
    "clones": '<defs><g id="@o"><rect width="40" height="40"/></g></defs><use id="@u" xlink:href="#@o" x="20" y="20" fill="red"/>'
    '<use xlink:href="#@u" transform="translate(120) rotate(20)" opacity=".5"/>',
    "symbol": '<symbol id="@s" viewBox="0 0 10 10"><circle cx="5" cy="5" r="7"/></symbol><use xlink:href="#@s" x="50" y="30" width="160" height="80"/>',
    "nested svg": '<svg x="50" y="30" width="160" height="80" viewBox="0 0 10 10" preserveAspectRatio="xMinYMin"><circle cx="5" cy="5" r="7"/></svg>',
    "cloned svg": '<defs><svg id="@s" width="20" height="20" viewBox="0 0 9 9"><rect width="9" height="9"/></svg></defs><use xlink:href="#@s" width="99" height="99"/>',
    "switch": '<switch><rect systemLanguage="xx" width="99" height="99"/><circle cx="150" cy="70" r="40"/><rect width="50" height="50"/></switch>',
    "hidden": '<g style="display:none"><rect width="99" height="99"/></g><rect width="50" height="50" opacity="0"/><circle cx="150" cy="70" r="40"/>',
    "visibility": '<rect width="99" height="99" visibility="hidden"/>',
    "clips": '<clipPath id="@a"><circle cx="80" cy="70" r="60"/><rect x="150" width="60" height="140"/></clipPath><clipPath id="@b"><rect y="40" width="300" height="60"/></clipPath>'
    '<g clip-path="url(#@a)"><rect width="300" height="150" fill="teal" clip-path="url(#@b)"/></g>',
    "clip with a hole": '<clipPath id="@c"><path d="M20 20h200v99H20zM60 40h99v50H60z" clip-rule="evenodd"/></clipPath><rect width="300" height="150" clip-path="url(#@c)"/>',
    "picture fitted": image(),
    "picture sliced": image('preserveAspectRatio="xMaxYMin slice"', 'x="20" y="20" width="250" height="80"'),
    "picture turned": image('preserveAspectRatio="none" transform="matrix(-.9,.1,.1,.9,250,0)" opacity=".7"'),
    "picture without a size": image(box='x="20" y="20"'),
    "faded group": '<g opacity=".5"><rect width="99" height="99"/><rect x="120" width="99" height="99" fill="red"/></g>',
}  # fmt: skip

# Each of these is kept as pixels, for the reason that its name gives.
BLUR = '<filter id="@b" x="-.5" y="-.5" width="2" height="2"><feGaussianBlur stdDeviation="4"/></filter>'
PIXELS = {
    "a filter": BLUR + '<g opacity=".6" transform="translate(20)">' + text("Blurred", "font-size:60px;filter:url(#@b)", y=90) + "</g>",
    "a filter, cloned": BLUR + '<circle id="@o" cx="60" cy="70" r="40" filter="url(#@b)"/><use xlink:href="#@o" x="120"/>',
    "a mask": '<mask id="@m"><circle cx="120" cy="70" r="60" fill="#aaa"/></mask>' + image('mask="url(#@m)"'),
    "a blend mode": '<rect width="150" height="99" fill="gold"/><circle cx="150" cy="70" r="60" fill="teal" style="mix-blend-mode:multiply"/>',
    "text on a path": '<defs><path id="@p" d="M20 99Q150 0 280 99"/></defs>' + text('<textPath xlink:href="#@p">Over the hill</textPath>'),
    "text flowed into a shape": framed(LONG, "font-size:18px", '<defs><circle id="@f" cx="150" cy="75" r="70"/></defs>'),
    "text with a gradient": f'<linearGradient id="@g">{RAMP}</linearGradient>' + text("Sunset", "font-size:60px;fill:url(#@g)", y=90),
    "outlined text": text("Hollow", "font-size:60px;fill:none;stroke:red;stroke-width:2", y=90),
    "vertical text": text("Down", "writing-mode:tb-rl"),
    "skewed text": text("Slanted", more='transform="skewX(30)"'),
    "letters turned": text("Tipsy", more='rotate="20 -20"'),
    "digits among right-to-left letters": text("say שלום 123 עולם"),
    "spaced text with vowel signs": text("नमस्ते दुनिया किताब", "letter-spacing:6px"),
    "a picture whose edge Inkscape smears": image(box='x="20" y="20" width="250" height="80"'),
    "a skewed picture": image('transform="skewX(20)"'),
    "a pattern": '<pattern id="@p" width="20" height="20" patternUnits="userSpaceOnUse"><rect width="10" height="10"/></pattern><rect width="200" height="99" fill="url(#@p)"/>',
    "a repeating gradient": f'<linearGradient id="@g" x2=".3" spreadMethod="reflect">{RAMP}</linearGradient><rect width="200" height="99" fill="url(#@g)"/>',
    "markers": '<marker id="@m" orient="auto" overflow="visible"><path d="M0-2L4 0L0 2z"/></marker><path d="M20 70H200" stroke="black" stroke-width="8" marker-end="url(#@m)"/>',
    "a clip made of text": '<clipPath id="@c">' + text("CUT", "font-size:99px", y=110) + "</clipPath>" + image('clip-path="url(#@c)"'),
}  # fmt: skip

COLUMNS = 5


def document(body, width=CELL[0], height=CELL[1], more=""):
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
        ' xmlns:sodipodi="http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd"'
        f' xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" width="{width}" height="{height}" {more}>'
        f"{body}</svg>"
    ).encode()


def corner(index):
    return index % COLUMNS * CELL[0], index // COLUMNS * CELL[1]


def sheet(specimens):
    """All in one document, because each drawing costs a start of Inkscape."""
    cells = (
        f'<g transform="translate{corner(index)}">{body.replace("@", f"s{index}")}</g>'
        for index, body in enumerate(specimens.values())
    )
    return document("".join(cells), COLUMNS * CELL[0], corner(len(specimens) - 1)[1] + CELL[1])

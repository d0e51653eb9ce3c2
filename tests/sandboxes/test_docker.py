"""Podman, Docker Engine and the real image. All that needs them is in this file, so that the image is built once."""

import logging
import os
import re
import secrets
from contextlib import closing, contextmanager, nullcontext

import psutil
import pytest

import docker
from bridge.apps import desktop_apps
from bridge.errors import SandboxLost, SetupError
from bridge.sandboxes import make_provider
from bridge.sandboxes.attached import AttachedProvider, AttachedSettings
from bridge.sandboxes.docker import DockerProvider
from bridge.sandboxes.docker.engine import Engine
from bridge.sandboxes.image import DEFAULT_BASE, BuildContext, desktop_context, read_program
from bridge.sandboxes.ownership import OWNER_LABEL, Ownership
from bridge.settings import Settings
from bridge.testing.providers import ProviderSuite, empty, probe
from tests.sandboxes.crash import check_that_no_desktop_survives
from tests.sandboxes.dockerd import copy_image, docker_engine
from tests.sandboxes.podman import BASE, podman_engine
from tests.sandboxes.waiting import until
from tests.support.console import chromium, console_page, draw_a_band, play_and_replay
from tests.support.service import running_service

pytestmark = [pytest.mark.anyio, pytest.mark.timeout(1800)]


_GIVEN = os.environ.get("BRIDGE_TEST_DOCKER_HOST")
_BASE = os.environ.get("BRIDGE_TEST_DOCKER_BASE", DEFAULT_BASE) if _GIVEN else BASE
_ENGINES = ["given"] if _GIVEN else ["podman", "dockerd"]
_SHARED = "bridge-shared:1"


@contextmanager
def using(address):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCKER_HOST", address)
        patch.setenv("BRIDGE_DOCKER_BASE", _BASE)
        patch.setenv("BRIDGE_DOCKER_BUILD_NETWORK", "host")
        with closing(docker.from_env(timeout=600)) as client:
            yield client.api


@pytest.fixture(scope="module")
def builder():
    """The address of the engine that has a network, and so can install packages."""
    with nullcontext(_GIVEN) if _GIVEN else podman_engine() as address:
        yield address


@pytest.fixture(scope="module", params=_ENGINES)
def engine(request, builder):
    if request.param != "dockerd":
        with using(builder) as api:
            yield api
        return
    with using(builder) as source, closing(Engine()) as building, docker_engine() as address, using(address) as api:
        if not building.has_image((context := desktop_context(_BASE)).tag):
            building.build(context, "host")
        copy_image(source, context.tag, api, _SHARED)
        yield api


def share_image(engine):
    """The image differs between tests in its program alone, so an engine that was given a copy replaces just that."""
    if engine.images(_SHARED) and not engine.images(tag := desktop_context(_BASE).tag):
        version, program = read_program()
        files = {f"program/desktop/{name}": content for name, content in program.items()}
        files |= {"program/version": version.encode(), "Dockerfile": f"FROM {_SHARED}\nCOPY program .\n".encode()}
        with closing(Engine()) as building:
            building.build(context := BuildContext("program", files), None)
        engine.tag(context.tag, *tag.split(":"))


@pytest.fixture
async def provider(engine, settings):
    share_image(engine)
    provider = DockerProvider(settings)
    yield provider
    left = await provider.remove_all()
    await provider.close()
    assert left == 0


class TestDocker(ProviderSuite):
    async def test_a_container_is_locked_down(self, provider, engine):
        async with empty(provider) as sandbox:
            assert await probe(sandbox, "found = [name for _, name in socket.if_nameindex()]") == ["lo"]
            status = await probe(sandbox, "found = open('/proc/self/status').read()")
            assert "NoNewPrivs:\t1" in status
            assert "CapBnd:\t0000000000000000" in status
            asked = engine.inspect_container(sandbox.name)["HostConfig"]
        assert asked["ReadonlyRootfs"]
        assert not (asked["Binds"] or asked["PortBindings"] or asked["Privileged"])
        assert (asked["Memory"], asked["CpuQuota"], asked["PidsLimit"]) == (4096 << 20, 200_000, 2048)
        assert asked["LogConfig"]["Type"] == "none"

    async def test_a_killed_container_is_a_fault(self, provider, engine):
        async with empty(provider) as sandbox:
            engine.kill(sandbox.name)
            with pytest.raises(SandboxLost, match="the sandbox ended"):
                await sandbox.channel.request("pulse")

    async def test_only_this_homes_containers_are_listed_recovered_and_removed(self, provider, engine, settings):
        other = DockerProvider(Settings.load(home=settings.home.with_name("other")))
        async with empty(other) as theirs, empty(provider) as ours:
            labels = Ownership(settings).labels("desktop") | {OWNER_LABEL: "gone-1-gone"}
            engine.create_container(provider.image, name=f"left-{secrets.token_hex(4)}", labels=labels)
            assert len(await provider.list_sandboxes()) == 2
            await provider.recover()
            assert [(one.id, one.state) for one in await provider.list_sandboxes()] == [(ours.name, "running")]
            assert await provider.remove_all() == 1
            await theirs.channel.request("pulse")
        await other.close()

    async def test_a_failed_build_reports_its_steps_and_its_output(self, provider, caplog):
        await provider.prepare()
        dockerfile = f"FROM {provider.image}\nRUN echo no such $((6 * 7)) && false\n"
        context = BuildContext("broken", {"Dockerfile": dockerfile.encode()})
        with caplog.at_level(logging.INFO, "bridge"), pytest.raises(SetupError, match="no such 42"):
            (await provider._connect()).build(context, "host")
        assert "step 2/2" in caplog.text.lower()

    async def test_auto_chooses_it_where_the_apps_are_not_installed(self, provider, settings, tmp_path):
        auto = make_provider(Settings.load(home=settings.home, system_root=tmp_path))  # a system with no apps
        assert (await auto.choose(["inkscape"])).name == "docker"
        async with empty(auto):
            assert len(await auto.list_sandboxes()) == 1
        await auto.close()

    async def test_a_packs_fonts_go_into_an_image(self, provider, engine, tmp_path):
        (font := tmp_path / "own.ttf").write_bytes(secrets.token_bytes(2_000_000))
        look = "found = [os.path.islink(path := '/opt/bridge/fonts/0.ttf'), os.path.getsize(path)]"
        async with empty(provider, [font]) as first:
            assert await probe(first, look) == [False, 2_000_000]

        async def comes_from_the_image():
            async with empty(provider, [font]) as later:
                return await probe(later, look) == [True, 2_000_000]

        await until(comes_from_the_image, 300)

    @pytest.mark.parametrize("engine", _ENGINES[:1], indirect=True)  # the other has a network of its own
    async def test_the_same_image_serves_as_an_attached_desktop(self, provider, engine):
        await provider.prepare()
        token = secrets.token_hex(16)
        variables = {"TOKEN": token, "BIND": "127.0.0.1", "LISTEN_PORT": "0"}
        container = engine.create_container(
            provider.image,
            environment={f"BRIDGE_DESKTOP_{name}": value for name, value in variables.items()},
            host_config=engine.create_host_config(network_mode="host", cap_drop=["ALL"]),
        )
        try:
            engine.start(container)
            port = (await until(lambda: re.search(rb"port (\d+)", engine.logs(container))))[1].decode()
            attached = AttachedProvider(AttachedSettings(urls=[f"http://127.0.0.1:{port}"], token=token))
            litter = """
                folders = subprocess.getoutput("find / -path /proc -prune -o -writable -type d -print 2>&-").split()
                found = [open(f"{folder}/litter", "x").name for folder in folders]
            """
            async with empty(attached) as sandbox:
                left = await probe(sandbox, litter)
                assert {"/tmp/litter", "/var/tmp/litter", "/home/user/litter"} <= set(left)
                assert not await probe(sandbox, "found = attempt(lambda: open('/proc/1/environ'))")
            async with empty(attached) as sandbox:
                assert await probe(sandbox, f"found = list(filter(os.path.exists, {left}))") == []
        finally:
            engine.remove_container(container, force=True)


@pytest.fixture(scope="module")
def service(engine, tmp_path_factory):
    """In another process, so it runs the image just as users get it."""
    share_image(engine)
    with running_service(tmp_path_factory.mktemp("home"), provider="docker", warm=0, workers=1) as started:
        yield started


@pytest.mark.parametrize("app", desktop_apps())
def test_each_app_takes_a_design_and_gives_it_back(service, app):
    with service.client() as client, client.episode(app, task="postcard") as episode:
        assert episode.act({"action": "mouse_move", "coordinate": [600, 400]}).screenshot
        episode.expert()
        result = episode.submit()
    assert result.reward > 0.95
    assert result.trusted


def test_a_person_plays_in_the_console(service):
    with chromium() as browser, console_page(browser, service) as page:
        play_and_replay(page, "inkscape", draw_a_band)


def test_no_desktop_survives_a_killed_service(engine, tmp_path):
    def desktops(_):
        label = f"bridge.home={Ownership(Settings.load(home=tmp_path)).home}"
        pids = [engine.inspect_container(one)["State"]["Pid"] for one in engine.containers(filters={"label": label})]
        return [process for first in map(psutil.Process, pids) for process in (first, *first.children(recursive=True))]

    share_image(engine)
    check_that_no_desktop_survives(tmp_path, desktops, provider="docker")

"""`up`, `status`, `down` and `serve`."""

from __future__ import annotations

import json
import os
from typing import Annotated

import typer

from bridge.cli.common import AsJson, ProviderName, console, print_json, show_log

Apps = Annotated[list[str] | None, typer.Argument(help="Apps to keep warm; others start on demand. Default: inkscape.")]
Warm = Annotated[int | None, typer.Option("--warm", help="Desktops of each app that wait ready. Default: 1.")]
Most = Annotated[int | None, typer.Option("--max", help="Episodes of each app at once. Default: 8.")]
Sizes = Annotated[list[str] | None, typer.Option("--size", help="APP=WARM:MAX, for an app that differs.")]
Port = Annotated[int | None, typer.Option("--port", help="Default: 8007. 0 takes a free one.")]
Host = Annotated[str | None, typer.Option("--host", help="The address to listen on. Default: 127.0.0.1.")]
NoAuth = Annotated[bool, typer.Option("--no-auth", help="Ask for no token. On loopback only.")]
Nodes = Annotated[int | None, typer.Option("--nodes", help="Run this many nodes behind a gateway; on Ray, at least.")]
Gateways = Annotated[int | None, typer.Option("--gateways", help="Gateway processes at the one port. Default: 1.")]
Ray = Annotated[str | None, typer.Option("--ray", metavar="ADDRESS", help="Run the nodes on this Ray cluster.")]
Storage = Annotated[
    str | None, typer.Option("--storage", metavar="URL", help="Where nodes keep results. Default: the home.")
]


def up(
    apps: Apps = None,
    provider: ProviderName = None,
    warm: Warm = None,
    most: Most = None,
    sizes: Sizes = None,
    port: Port = None,
    host: Host = None,
    no_auth: NoAuth = False,
    nodes: Nodes = None,
    gateways: Gateways = None,
    ray: Ray = None,
    storage: Storage = None,
    as_json: AsJson = False,
) -> None:
    """Start the service in the background, and return when it is warm."""
    from bridge.cli import daemon

    show_log()
    flags = {"provider": provider, "warm": warm, "max": most, "sizes": sizes, "port": port, "host": host}
    flags |= {"nodes": nodes, "gateways": gateways, "ray": ray, "storage": storage}
    link = daemon.start({"apps": apps, "no_auth": no_auth or None, **flags})
    state = daemon.describe()
    if as_json:
        print_json(state | {"console": link})
        return
    for app in state["apps"]:
        console().print(f"{app['app']}: {app['ready']} ready ({app['provider']})")
    if nodes_up := state.get("nodes"):
        console().print(f"Nodes: {', '.join(node['id'] for node in nodes_up)}")
    console().print(f"Service: {state['url']}\nConsole: {link}")


def status(provider: ProviderName = None, as_json: AsJson = False) -> None:
    """Print, as JSON, whether the service runs and what it holds."""
    from bridge.cli import daemon

    print_json(daemon.describe(provider))


def down(
    drain: Annotated[float, typer.Option(min=0, help="Seconds to let running episodes finish.")] = 0,
    provider: ProviderName = None,
    as_json: AsJson = False,
) -> None:
    """Stop the service, and remove every sandbox of this home."""
    from bridge.cli import daemon

    stopped, removed = daemon.stop(drain, provider)
    if as_json:
        print_json({"running": False, "stopped": stopped, "removed": removed})
    else:
        leftovers = f" Removed {removed} sandboxes that were left." * bool(removed)
        console().print(("Stopped." if stopped else "No service was running.") + leftovers)


def serve(
    apps: Apps = None,
    provider: ProviderName = None,
    warm: Warm = None,
    most: Most = None,
    sizes: Sizes = None,
    port: Port = None,
    host: Host = None,
    no_auth: NoAuth = False,
    nodes: Nodes = None,
    gateways: Gateways = None,
    ray: Ray = None,
    storage: Storage = None,
    as_json: AsJson = False,
) -> None:
    """Run the service in the foreground. Ctrl+C stops it; SIGTERM first lets running episodes finish."""
    import asyncio

    from bridge.server import logs
    from bridge.settings import Settings

    def announce(url: str, link: str) -> None:
        if as_json:
            print(json.dumps({"url": url}), flush=True)
            os.dup2(2, 1)  # whoever waited for that line may now close the pipe
        else:  # the link is a secret, and output that no terminal shows is usually a log
            print(f"Service: {url}\nConsole: {link if os.isatty(1) else '`bridge up` prints its link'}", flush=True)

    flags = {"provider": provider, "warm": warm, "max": most, "sizes": sizes, "port": port, "host": host}
    flags |= {"nodes": nodes, "gateways": gateways, "ray": ray, "storage": storage}
    settings = Settings.load(apps=apps, no_auth=no_auth or None, **flags)
    logs.configure()
    if settings.clustered:
        from bridge.cluster import supervisor

        asyncio.run(supervisor.serve(settings, announce))
    else:
        from bridge.server import run

        asyncio.run(run.serve(settings, announce))

"""`playbench serve`: the GBEA's suites for COCO's client."""

import ipaddress
import json
import os
import sys
from typing import Annotated

import typer

from playbench.cli.common import Json
from playbench.errors import InputError

_INTERRUPTED = 130


def serve(
    ports: Annotated[
        list[int] | None,
        typer.Option(
            "--port",
            metavar="PORT",
            help="Listen here instead of on COCO's ports. Repeat it for several; 0 is any free one.",
        ),
    ] = None,
    batches: Annotated[
        int | None, typer.Option(help="Listen for batches 1 to N of COCO's example experiment. The default is 1.")
    ] = None,
    host: Annotated[str, typer.Option(help="The IPv4 address to listen on.")] = "127.0.0.1",
    generators: Annotated[
        str | None,
        typer.Option(metavar="FOLDER", help='For Mario, the published generators: a folder of them, or "download".'),
    ] = None,
    max_clients: Annotated[int, typer.Option(help="How many may be connected at once.")] = 128,
    as_json: Json = False,
) -> None:
    """Serve the four rw- suites to COCO experiments.

    It listens on ports 7000 and 7200, and on 7001 and 7201 for the first batch, until Ctrl-C or COCO's SHUTDOWN.
    Functions have the numbers of the GBEA's release. One line is printed when it is ready.

    \b
    Examples:
      playbench serve
      playbench serve --batches 4 --generators mario-gan/GAN
    """
    if ports and batches is not None:
        raise InputError("give --port or --batches, not both")
    from playbench.suites import RELEASE_SUITES, SUITES_VERSION
    from playbench.workflows.serving import Server, coco_ports

    wanted = ports or (None if batches is None else coco_ports(batches))
    with Server(wanted, host, generators=generators, max_clients=max_clients) as server:
        if not ipaddress.ip_address(server.host).is_loopback:
            print(f"playbench: whoever can reach {server.host} can use this server, and stop it", file=sys.stderr)
        weights = "builtin" if generators is None else "published"
        where = {"host": server.host, "ports": server.ports}
        facts = where | {"suites": list(RELEASE_SUITES), "version": SUITES_VERSION, "weights": weights}
        summary = (
            f"Serving version {SUITES_VERSION} of the suites, with the {weights} generators, "
            f"on {server.host}, port{'s' * (len(server.ports) > 1)} {', '.join(map(str, server.ports))}"
        )
        try:
            print(json.dumps(facts) if as_json else summary, flush=True)
            server.run()
        except KeyboardInterrupt:
            os._exit(_INTERRUPTED)  # a client's thread may be inside the compiler, which Python cannot wind up safely

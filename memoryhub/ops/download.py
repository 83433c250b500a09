"""Installs conda-forge packages. Arguments: PREFIX SCRATCH PACKAGE... On failure, prints why and exits with 1."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def download(prefix: Path, scratch: Path, packages: list[str]) -> None:
    gateway = rattler.Gateway(cache_dir=scratch / "index")
    records = await rattler.solve(["conda-forge"], packages, gateway, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, cache_dir=scratch / "packages", execute_link_scripts=False)


if __name__ == "__main__":
    status = 1
    try:
        asyncio.run(download(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
        status = 0
    except (Exception, KeyboardInterrupt) as error:  # rattler's exceptions share no base class.
        print(str(error).partition("\n")[0], flush=True)
    # rattler's threads may still be running, and can crash an interpreter that is shutting down.
    os._exit(status)

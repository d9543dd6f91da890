"""Say which data sets in a folder are missing, or differ from the copies that we measured on.

Usage: python -m scripts.check_data FOLDER [SET ...]

The exit status is 0 if all are as data/manifest.toml lists them, and 1 if not.
"""

import argparse
import gzip
import hashlib
import sys
import tomllib
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

OWN_DATA = Path(__file__).parents[1] / "data"


def read_manifest() -> dict[str, Any]:
    return tomllib.loads((OWN_DATA / "manifest.toml").read_text("utf-8"))


def fingerprint(path: Path) -> dict[str, Any]:
    """Describe a file's content once unzipped, since two gzip programs write different bytes."""
    digest, lines, size = hashlib.sha256(), 0, 0
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
            lines, size = lines + block.count(b"\n"), size + len(block)
    return {"lines": lines, "bytes": size, "sha256": digest.hexdigest()}


def problems(folder: Path, entry: dict[str, Any]) -> Iterator[str]:
    for name, expected in entry["files"].items():
        path = folder / name
        if entry.get("own") and not path.exists():
            path = OWN_DATA / name
        if not path.is_file():
            unzipped = path.suffix == ".gz" and path.with_suffix("").is_file()
            yield f"{name} is missing" + "; gzip the file of that name without .gz" * unzipped
            continue
        try:
            found = fingerprint(path)
        except (OSError, EOFError, zlib.error) as error:
            yield f"{name} cannot be read: {error}"
            continue
        if expected and found != expected:
            yield f"{name} differs: {_difference(found, expected)}"


def _difference(found: dict[str, Any], expected: dict[str, Any]) -> str:
    if found["lines"] != expected["lines"]:
        return f"it has {found['lines']:,} lines, not {expected['lines']:,}"
    surplus = found["bytes"] - expected["bytes"]
    if not surplus:
        return "it has the same size and another checksum"
    hint = "; check its line endings" * (abs(surplus) == found["lines"])
    return f"it has {found['bytes']:,} bytes, not {expected['bytes']:,}{hint}"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m scripts.check_data", description=__doc__.splitlines()[0]
    )
    parser.add_argument("folder", type=Path, help="what QGFAST_DATA will name")
    parser.add_argument("sets", nargs="*", metavar="set", help="check only these (default: all)")
    args, manifest = parser.parse_args(arguments), read_manifest()
    if not args.folder.is_dir():
        parser.error(f"there is no folder at {args.folder}")
    if unknown := set(args.sets) - manifest.keys():
        parser.error(f"{min(unknown)!r} is not a data set; they are {', '.join(manifest)}")
    names, faulty = list(dict.fromkeys(args.sets or manifest)), 0
    for name in names:
        entry = manifest[name]
        if found := list(problems(args.folder, entry)):
            faulty += 1
            notes = [f"{key}: {entry[key]}" for key in ("publisher", "derived") if key in entry]
            print(name, *found, *notes, sep="\n  ")
    print(f"{len(names) - faulty} of {len(names)} data sets are as the manifest lists them")
    return int(faulty > 0)


if __name__ == "__main__":
    sys.exit(main())

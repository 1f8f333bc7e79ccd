"""Add the library's wheel to releases/, from where the site serves it for good."""

import argparse
import sys

from tools.release.wheel import RELEASES, release, wheel_name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only fail if it is not there")
    if parser.parse_args().check:
        if not (RELEASES / wheel_name()).exists():
            sys.exit(f"{wheel_name()} is not released: run python -m tools.release, and commit it")
        return
    try:
        print(f"wrote releases/{release().name}; commit it")
    except FileExistsError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()

"""Turns release archives into npm packages, Python wheels and a Homebrew formula. It publishes nothing."""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORKSPACE = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]
VERSION: str = WORKSPACE["version"]
LICENSE: str = WORKSPACE["license"]
SUMMARY: str = tomllib.loads((ROOT / "crates/owed/Cargo.toml").read_text("utf-8"))["package"]["description"]
LICENSE_FILES = ("LICENSE-APACHE", "LICENSE-MIT")


@dataclass(frozen=True)
class Platform:
    """The system and processor are named as Node.js names them."""

    system: str
    processor: str
    wheel_tag: str


# The versions of macOS are the oldest that Rust builds for.
PLATFORMS = {
    "x86_64-unknown-linux-gnu": Platform("linux", "x64", "manylinux_2_{glibc}_x86_64"),
    "aarch64-unknown-linux-gnu": Platform("linux", "arm64", "manylinux_2_{glibc}_aarch64"),
    "x86_64-apple-darwin": Platform("darwin", "x64", "macosx_10_12_x86_64"),
    "aarch64-apple-darwin": Platform("darwin", "arm64", "macosx_11_0_arm64"),
    "x86_64-pc-windows-msvc": Platform("win32", "x64", "win_amd64"),
}


@dataclass(frozen=True)
class Release:
    archive: Path
    platform: Platform
    binary: Path

    @property
    def npm_name(self) -> str:
        return f"owed-{self.platform.system}-{self.platform.processor}"


def unpack(archive: Path, work: Path) -> Release:
    name = archive.name.removesuffix(".tar.gz").removesuffix(".zip")
    platform = PLATFORMS.get(name.removeprefix(f"owed-{VERSION}-"))
    if platform is None or not archive.is_file():
        sys.exit(f"{archive} is not an archive that .ci/pack made of owed {VERSION} for one of: {', '.join(PLATFORMS)}")
    shutil.unpack_archive(archive, work)
    return Release(archive, platform, work / name / ("owed.exe" if platform.system == "win32" else "owed"))


def copy(into: Path, *files: Path) -> None:
    into.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy(file, into)


def npm_package(name: str, fields: dict[str, object], folder: Path, out: Path) -> None:
    copy(folder, *(ROOT / file for file in LICENSE_FILES))
    manifest = {"name": name, "version": VERSION, "description": SUMMARY, "license": LICENSE, **fields}
    (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
    subprocess.check_call(
        ["npm", "pack", "--no-update-notifier", "--loglevel=warn", "--pack-destination", out], cwd=folder
    )


def npm_packages(releases: list[Release], work: Path, out: Path) -> None:
    """npm installs only the optional dependency that fits the machine, so no script has to choose or download."""
    for release in releases:
        platform, folder = release.platform, work / release.npm_name
        copy(folder / "bin", release.binary)
        # Yarn keeps a package zipped unless it is told not to.
        fields: dict[str, object] = {"os": [platform.system], "cpu": [platform.processor], "preferUnplugged": True}
        if platform.system == "linux":
            fields["libc"] = ["glibc"]
        npm_package(release.npm_name, fields, folder, out)
    copy(work / "launcher", ROOT / "packaging/launcher.js", ROOT / "README.md")
    binaries = {release.npm_name: VERSION for release in releases}
    fields = {"bin": {"owed": "launcher.js"}, "engines": {"node": ">=16"}, "optionalDependencies": binaries}
    npm_package("owed", fields, work / "launcher", out)


def glibc_needed(binary: Path) -> int:
    """The minor version, from the names of the symbol versions that the binary asks for."""
    return max((int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", binary.read_bytes())), default=17)


def wheel(release: Release, work: Path, out: Path) -> None:
    """An installer puts a wheel's scripts on the path as they are, so no Python runs when owed does."""
    folder = work / f"wheel-{release.npm_name}"
    info = folder / f"owed-{VERSION}.dist-info"
    copy(folder / f"owed-{VERSION}.data/scripts", release.binary)
    copy(info / "licenses", *(ROOT / file for file in LICENSE_FILES))
    headers = [
        "Metadata-Version: 2.4",
        "Name: owed",
        f"Version: {VERSION}",
        f"Summary: {SUMMARY}",
        f"License-Expression: {LICENSE}",
        *(f"License-File: {file}" for file in LICENSE_FILES),
        "Description-Content-Type: text/markdown",
    ]
    (info / "METADATA").write_text("\n".join([*headers, "", (ROOT / "README.md").read_text("utf-8")]), "utf-8")
    tag = release.platform.wheel_tag.format(glibc=glibc_needed(release.binary))
    (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: owed\nRoot-Is-Purelib: false\nTag: py3-none-{tag}\n")
    subprocess.check_call([sys.executable, "-m", "wheel", "pack", "--dest-dir", out, folder])


def formula(releases: list[Release], repository: str) -> str:
    sources = []
    for system, block in (("darwin", "on_macos"), ("linux", "on_linux")):
        lines = []
        for release in (it for it in releases if it.platform.system == system):
            lines += [
                f"    {'on_arm' if release.platform.processor == 'arm64' else 'on_intel'} do",
                f'      url "{repository}/releases/download/v{VERSION}/{release.archive.name}"',
                f'      sha256 "{hashlib.sha256(release.archive.read_bytes()).hexdigest()}"',
                "    end",
            ]
        if lines:
            sources.append("\n".join([f"  {block} do", *lines, "  end"]))
    template = (ROOT / "packaging/owed.rb.in").read_text("utf-8")
    return template.format(
        summary=SUMMARY,
        repository=repository,
        version=VERSION,
        licenses=json.dumps(LICENSE.split(" OR ")),
        sources="\n\n".join(sources),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", nargs="+", type=Path, help="made by .ci/pack, one for each platform")
    parser.add_argument("--out", type=Path, required=True, help="the folder to write to")
    parser.add_argument("--repository", help="where the archives are released; without it there is no formula")
    args = parser.parse_args()
    out = args.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        releases = [unpack(archive, work) for archive in args.archives]
        npm_packages(releases, work, out)
        for release in releases:
            wheel(release, work, out)
    if args.repository:
        (out / "owed.rb").write_text(formula(releases, args.repository.rstrip("/")), "utf-8")


if __name__ == "__main__":
    main()

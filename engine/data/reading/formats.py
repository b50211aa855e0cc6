"""Telling a file's format, and handing it to the reader for that.

Each reader is imported when it is needed, as their libraries take longer to load than most files.
"""

import functools
import re
import zipfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from engine.common.errors import InputError, MissingFile
from engine.common.progress import Progress
from engine.common.words import listed
from engine.data.reading import arrays, idx
from engine.data.reading.content import open_archive, read_content, read_member
from engine.data.reading.layout import find_table
from engine.data.reading.settings import Reading
from engine.data.reading.sheet import Sheet
from engine.data.reading.suffixes import DATA_SUFFIXES, is_image_name, other_format, suffix_of
from engine.data.schema import Schema
from engine.data.table import Table

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LITTER = {"thumbs.db", "desktop.ini", "__macosx"}
_ARFF = re.compile(r"(?i)(\s*%.*\n)*+\s*@relation\s")
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"(?:[^"\\]|\\.)*+"\s*:|\s*\[\s*\[')
_START = 200_000  # bytes, in which a text's format shows
_NO_PHOTOS = "a pretrained network takes image files, alone or in a folder or a zip file."

_Files = Mapping[tuple[str, ...], Callable[[], bytes]]


@dataclass(frozen=True)
class FileReader:
    reading: Reading
    progress: Progress
    like: Schema | None

    def read(self, path: Path) -> Sheet | Table:
        """The file as a table, or as a sheet if its cells are still to be typed."""
        found = self._read(path)
        if self.reading.pretrained and not (isinstance(found, Table) and found.photos):
            raise InputError(_NO_PHOTOS)
        return found

    def _read(self, path: Path) -> Sheet | Table:
        if not path.exists():
            raise MissingFile(path)
        if path.is_dir():
            return self._folder(path)
        if idx.is_idx(path):
            return idx.read_idx(path, needs_targets=self.like is None)
        if is_image_name(path.name):
            return self._images({(path.name,): functools.partial(read_content, path)})
        return self._content(path.name, read_content(path))

    def _folder(self, folder: Path) -> Table:
        if files := [path for path in folder.iterdir() if path.is_file() and idx.is_idx(path)]:
            return idx.read_idx_folder(files)
        return self._images(_files_of_folder(folder))

    def _images(self, files: _Files) -> Table:
        from engine.data.reading.images import read_images
        from engine.data.reading.photos import read_photos

        read = read_photos if self.reading.pretrained else read_images
        return read(files, self.reading, self.progress, self.like)

    def _content(self, name: str, content: bytes, *, is_unpacked: bool = False) -> Sheet | Table:
        if refusal := other_format(name, content):
            raise InputError(refusal)
        if self.reading.pretrained and not content.startswith(_ZIP):
            raise InputError(_NO_PHOTOS)
        if suffix_of(name) == ".npz":
            return arrays.read_arrays(content, needs_targets=self.like is None)
        if content.startswith(_ZIP):
            with open_archive(content) as archive:
                if not {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                    if is_unpacked:
                        raise InputError("this zip file holds another. Unpack it first.")
                    return self._archive(archive)
        if content.startswith((_ZIP, _OLD_OFFICE)):
            from engine.data.reading.workbook import Workbook

            return find_table(Workbook(content, self.reading.sheet), self.reading, self.progress)
        if content.startswith(b"PAR1") or suffix_of(name) == ".parquet":
            from engine.data.reading.structured import read_parquet

            return read_parquet(content)
        if content.startswith(b"MATLAB ") or (suffix_of(name) == ".mat" and b"\0" in content[:20]):
            from engine.data.reading.matrices import read_matlab

            return read_matlab(content, needs_targets=self.like is None)
        return self._text(name, content)

    def _archive(self, archive: zipfile.ZipFile) -> Sheet | Table:
        """Read a zip file of images, or of one table."""
        files = _files_of_archive(archive)
        if _are_images(files):
            return self._images(files)
        tables = _tables_among(files)
        if len(tables) > 1:
            tables = [path for path in tables if not re.match(r"(?i)read.?me|licen", path[-1])]
        if len(tables) != 1:
            names = listed([path[-1] for path in tables or files], 5) or "nothing"
            raise InputError(f"this zip file holds {names}. Unpack it, and open one table.")
        return self._content(tables[0][-1], files[tables[0]](), is_unpacked=True)

    def _text(self, name: str, content: bytes) -> Sheet | Table:
        from engine.data.reading import delimited, matrices, structured
        from engine.data.reading.text import as_utf8, is_code_page

        chosen, known = self.reading.encoding, self.like and self.like.encoding
        text, encoding = as_utf8(content, chosen, known if known and is_code_page(known) else None)
        text = text if b"\n" in text else text.replace(b"\r", b"\n")  # as old Macs end lines
        start = text[:_START].decode(errors="ignore").replace("\r", "")
        if _ARFF.match(start):
            sheet = structured.read_arff(text.decode())
        elif suffix_of(name) in (".json", ".jsonl", ".ndjson") or _JSON.match(start):
            sheet = structured.read_json(text.decode())
        elif matrices.is_libsvm(start):
            return matrices.read_libsvm(text, self.like)
        else:
            records = delimited.Delimited(text, self.reading.separator)
            sheet = find_table(records, self.reading, self.progress)
        if not chosen and is_code_page(encoding):
            how = f"Read it as {encoding}, like the training file"
            sheet.notices.append(
                f"{how if encoding == known else f'Guessed the encoding {encoding}'}. If accents "
                "look wrong, choose another (data.encoding)."
            )
        return replace(sheet, format=replace(sheet.format, encoding=encoding))


def holds_photos(path: Path) -> bool:
    """Whether it is a folder or a zip file of large images. A few of them are looked at."""
    if not (path.is_dir() or path.suffix.lower() == ".zip"):
        return False
    from engine.data.reading.photos import are_photos

    try:
        if path.is_dir():
            return are_photos(_files_of_folder(path))
        with open_archive(read_content(path)) as archive:
            return _are_images(files := _files_of_archive(archive)) and are_photos(files)
    except (InputError, OSError):  # Reading it will say what is wrong.
        return False


def _files_of_folder(folder: Path) -> _Files:
    return {path.relative_to(folder).parts: path.read_bytes for path in files_in(folder)}


def _files_of_archive(archive: zipfile.ZipFile) -> _Files:
    members = {tuple(re.split(r"[/\\]", name)): name for name in sorted(archive.namelist())}
    return {
        path: functools.partial(read_member, archive, name)
        for path, name in members.items()
        if path[-1] and not any(map(_is_litter, path))
    }


def _tables_among(files: _Files) -> list[tuple[str, ...]]:
    endings = tuple(set(DATA_SUFFIXES) - {".zip", ".gz"})
    return [path for path in files if path[-1].lower().endswith(endings)]


def _are_images(files: _Files) -> bool:
    return sum(is_image_name(path[-1]) for path in files) > len(_tables_among(files))


def _is_litter(name: str) -> bool:
    return (name.startswith(".") and name != ".") or name.lower() in _LITTER


def files_in(folder: Path, depth: int = 0) -> Iterator[Path]:
    """The files at any depth. A part or class may be a link; deeper links may loop, so are left."""
    for path in sorted(folder.iterdir()):
        if _is_litter(path.name):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not (path.is_symlink() and (depth > 1 or _leads_back(path))):
            yield from files_in(path, depth + 1)


def _leads_back(link: Path) -> bool:
    return link.parent.resolve().is_relative_to(link.resolve())

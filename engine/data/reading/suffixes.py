"""The endings of the files that can be read, and of those that are known but cannot."""

from pathlib import PurePath

FILE_NAMES = "file"  # the column that names the image files

DATA_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".xlsx", ".xlsm", ".xls", ".ods"),
    *(".json", ".jsonl", ".ndjson", ".parquet", ".arff", ".libsvm", ".svm", ".mat", ".npz"),
    *(".gz", ".zip", "-ubyte"),
)
IMAGE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".heic", ".heif", ".avif", ".webp"),
    *(".bmp", ".gif", ".tif", ".tiff", ".pgm", ".ppm"),
)

_AS_CSV, _UNPACK = "Save its table as CSV.", "Unpack it first."
# What it is, the endings and first bytes that give it away, and what to do.
_OTHER_FORMATS = (
    ("an HDF5 file", ".h5 .hdf5", (b"\x89HDF",), _AS_CSV),
    ("a NetCDF file", ".nc", (b"CDF\x01", b"CDF\x02"), _AS_CSV),
    ("an SQLite database", ".sqlite .sqlite3", (b"SQLite format 3",), _AS_CSV),
    ("an Access database", ".mdb .accdb", (), _AS_CSV),
    ("a dBase table", ".dbf", (), _AS_CSV),
    ("an SPSS file", ".sav .zsav .por", (b"$FL2", b"$FL3"), _AS_CSV),
    ("a Stata file", ".dta", (b"<stata_dta>",), _AS_CSV),
    ("a SAS file", ".sas7bdat .xpt", (b"HEADER RECORD*******",), _AS_CSV),
    ("one of R's own files", ".rds .rdata .rda", (b"RDX2\n", b"RDX3\n", b"X\n\0\0"), _AS_CSV),
    ("a Feather or Arrow file", ".feather .arrow", (b"ARROW1", b"FEA1"), "Save it as Parquet."),
    ("an Avro file", ".avro", (b"Obj\x01",), "Save it as Parquet."),
    ("an ORC file", ".orc", (), "Save it as Parquet."),
    ("a single NumPy array", ".npy", (b"\x93NUMPY",), "Save it with np.savez(path, x=x, y=y)."),
    (
        "a Python pickle, which could run code",
        ".pkl .pickle .joblib .pt .pth",
        (b"\x80\x04\x95", b"\x80\x05\x95"),
        _AS_CSV,
    ),
    ("a Jupyter notebook", ".ipynb", (), _AS_CSV),
    ("an Apple Numbers file", ".numbers", (), "Export it to Excel or CSV."),
    ("a PDF document", ".pdf", (b"%PDF-",), "Copy its table, and paste that."),
    ("a text document", ".doc .docx .odt .rtf", (b"{\\rtf",), "Copy its table, and paste that."),
    ("a presentation", ".ppt .pptx .odp", (), "Copy its table, and paste that."),
    (
        "an HTML page",
        ".html .htm",
        (b"<!DOCTYPE html", b"<!doctype html", b"<html", b"<HTML", b"<table"),
        "If you downloaded it, look for the link to the raw file.",
    ),
    ("an XML file", ".xml .svg", (b"<?xml", b"\xef\xbb\xbf<?xml"), _AS_CSV),
    ("a sound or a video", ".wav .mp3 .flac .ogg .mp4 .mov .avi", (), "Open a table or images."),
    ("a DICOM image", ".dcm", (), "Save it as PNG or TIFF."),
    ("an ONNX model", ".onnx", (), "Open the run that it came from."),
    ("a tar archive", ".tar .tgz", (), _UNPACK),
    ("a 7-Zip archive", ".7z", (b"7z\xbc\xaf",), _UNPACK),
    ("a RAR archive", ".rar", (b"Rar!\x1a",), _UNPACK),
    ("a bzip2 file", ".bz2", (b"BZh91AY",), _UNPACK),
    ("an xz file", ".xz", (b"\xfd7zXZ",), _UNPACK),
    ("a Zstandard file", ".zst", (b"\x28\xb5\x2f\xfd",), _UNPACK),
)


def suffix_of(name: str) -> str:
    """The file's suffix in lower case, from before any .gz."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def is_image_name(name: str) -> bool:
    return name.lower().endswith(IMAGE_SUFFIXES)


def other_format(name: str, content: bytes) -> str:
    """What to tell the user, if this is a format that is known but not read."""
    for title, suffixes, beginnings, advice in _OTHER_FORMATS:
        if suffix_of(name) in suffixes.split() or content.startswith(beginnings):
            return f"this is {title}, and cannot be opened here. {advice}"
    return ""

"""Made-up stories in the format of Reuters-21578."""

import io
import tarfile

HEAD = '<!DOCTYPE lewis SYSTEM "lewis.dtd">\n'
WORDS = {
    "earn": "profit dividend",
    "acq": "merger stake",
    "money-fx": "currency yen",
    "grain": "harvest silo",
    "crude": "barrel refinery",
    "trade": "tariff deficit",
    "interest": "lending prime",
    "ship": "vessel port",
    "wheat": "flour durum",
    "corn": "maize cob",
}


def story(number, topics=("grain",), *, split="TRAIN", indexed="YES", body="Rain fell.", text=None):
    text = text or (
        "<TEXT>&#2;\n<TITLE>NEWS</TITLE>\n"
        f"<DATELINE>    LIMA, May 2 - </DATELINE><BODY>{body}\n&#3;</BODY></TEXT>"
    )
    return (
        f'<REUTERS TOPICS="{indexed}" LEWISSPLIT="{split}" CGISPLIT="TRAINING-SET" NEWID="{number}">\n'
        f"<TOPICS>{''.join(f'<D>{topic}</D>' for topic in topics)}</TOPICS>\n"
        f"<PLACES><D>peru</D></PLACES>\n<UNKNOWN>&#5;&#5;&#5;C</UNKNOWN>\n{text}\n</REUTERS>\n"
    )


def collection():
    """Two training stories and one test story on each of the ten topics, which share no telling word."""
    rows = [(topic, split) for topic in WORDS for split in ("TRAIN", "TRAIN", "TEST")]
    return HEAD + "".join(
        story(number, [topic], split=split, body=WORDS[topic])
        for number, (topic, split) in enumerate(rows, 1)
    )


def write_tar(path, files, mode="w:gz"):
    with tarfile.open(path, mode) as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode("latin-1")))
    return path

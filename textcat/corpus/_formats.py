import json
from textcat.corpus._document import Document


def expand(source, options, note):
    return [source]


def read(source, reading):
    for number, line in enumerate(source.lines(), 1):
        if line.strip():
            record = json.loads(line)
            labels = record.get("labels")
            labels = None if labels is None else tuple(labels)
            yield Document(record.get("id", number), record["text"], labels, "id" in record)

"""Prints abi/layout.c, given the include folder and abidw's dump of the types."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

INCLUDE = "#include <pitchcopy/backend.h>\n"

PREAMBLE = """\
/* Every size, offset and constant of the public headers. Written by abi/refresh. */
#include "layout.h"
"""


def type_statements(dump: ElementTree.ElementTree) -> Iterator[str]:
    structs = {struct.attrib["name"]: struct for struct in dump.iterfind(".//class-decl")}
    typedefs = {typedef.attrib["name"] for typedef in dump.iterfind(".//typedef-decl")}
    for name in sorted(name for name in typedefs if name.startswith("pc_")):
        struct = structs.get(name, ElementTree.Element("scalar"))
        if struct.get("is-declaration-only"):
            continue
        fields = [field.attrib["name"] for field in struct.iterfind("data-member/var-decl")]
        macro = "GROWING_SIZE" if "struct_size" in fields or name == "pc_transfer" else "SIZE"
        yield f'printf("\\n{macro}({name}, %zu);\\n", sizeof({name}));'
        for field in fields:
            yield (
                f'printf("FIELD({name}, {field}, %zu, %zu);\\n",'
                f" offsetof({name}, {field}), sizeof((({name} *)0)->{field}));"
            )


def constant_statements(include: str) -> Iterator[str]:
    macros = subprocess.check_output(
        ["gcc", "-dM", "-E", "-I", include, "-x", "c", "-"], input=INCLUDE, text=True
    )
    yield 'puts("");'
    for name in sorted(re.findall(r"^#define (PC_\w+) \S", macros, re.MULTILINE)):
        value = "PC_VERSION / 10000" if name == "PC_VERSION" else name
        yield f'printf("CONSTANT({value}, %lluu);\\n", (unsigned long long)({value}));'


def main() -> None:
    include, dump = sys.argv[1:]
    tree = ElementTree.ElementTree(file=dump)
    body = "\n".join([*type_statements(tree), *constant_statements(include)])
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "measure")
        subprocess.run(
            ["gcc", "-I", include, "-x", "c", "-", "-o", program],
            input=f"{INCLUDE}#include <stdio.h>\nint main(void) {{\n{body}\n}}\n",
            text=True,
            check=True,
        )
        print(PREAMBLE + subprocess.check_output([program], text=True), end="")


if __name__ == "__main__":
    main()

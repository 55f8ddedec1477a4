"""Time each kernel beside its peers and the memory floor."""

from itertools import chain

from . import command, measure
from .modules import defined_in

if __name__ == "__main__":
    groups = {
        title: list(chain(*defined_in("bench.cases", name)))
        for title, name in (("Headline cases", "HEADLINE"), ("Further cases", "CASES"))
    }
    command.run("bench", __doc__, groups, measure.HEADER, measure.cells)

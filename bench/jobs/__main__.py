"""Time whole jobs with ndsift and with the fastest peer, and measure their peak memory."""

from .. import command
from . import measure

if __name__ == "__main__":
    command.run("bench.jobs", __doc__, measure.jobs(), measure.HEADER, measure.cells)

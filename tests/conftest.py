import gc
import signal

from hypothesis import settings

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# As the command has it: searching Numba's objects for garbage takes a tenth of the compiling.
gc.set_threshold(200_000)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest test goes first, so that no core waits for it at the end."""
    items.sort(key=lambda item: item.name != "test_no_kernel_reads_out_of_bounds")

import subprocess
import sys

HALF_WRITTEN_ONCE = """
import pickle
from apezoo.openmmlab import import_mmengine

load = pickle.load
def cut_short(file):
    pickle.load = load
    raise EOFError
pickle.load = cut_short
import_mmengine()
print(pickle.load is load)
"""


def test_mmengine_imports_while_another_process_writes_yapfs_cache():
    assert subprocess.check_output([sys.executable, "-c", HALF_WRITTEN_ONCE], text=True) == "True\n"

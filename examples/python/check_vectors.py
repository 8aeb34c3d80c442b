"""Runs verify against the published vectors:  python3 check_vectors.py vectors.json"""

import json
import sys
from pathlib import Path

from receiver import verify

published = json.loads(Path(sys.argv[1]).read_bytes())
failed = False
for vector in published["vectors"]:
    timestamp = vector["timestamp"]
    passed = verify(published["secret"], str(timestamp), "v1=" + vector["signature"], vector["body"].encode(), timestamp)
    print("ok" if passed else "FAILED", vector["name"])
    failed |= not passed
sys.exit(int(failed))

import sys

from playbench.cli.main import main

sys.exit(main())

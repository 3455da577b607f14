from suiko.cli import main

raise SystemExit(main())

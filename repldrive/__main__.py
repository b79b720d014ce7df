from repldrive.cli.main import main

raise SystemExit(main())

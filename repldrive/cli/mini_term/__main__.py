from repldrive.cli.mini_term import main

raise SystemExit(main())

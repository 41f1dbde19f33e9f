from cpcompare.cli.main import main

raise SystemExit(main())

"""`python -m ecs_attention` is the `ecs-attention` command."""

from ecs_attention.cli.main import main

raise SystemExit(main())

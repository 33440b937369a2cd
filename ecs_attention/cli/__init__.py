"""The `ecs-attention` command."""

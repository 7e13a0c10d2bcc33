"""The OpenAI-compatible routes of `serve --api` (docs/api.md). Without that flag, none of this is imported."""

"""OpenAI's routes, for `serve --api` (docs/reference/api.md). Without that flag, none of this is imported."""

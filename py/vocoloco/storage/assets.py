"""Where the page and the kernels are: inside the package once installed, else in the checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parent.parent
WEB = PACKAGE / "web" if (PACKAGE / "web").is_dir() else PACKAGE.parent.parent / "web"

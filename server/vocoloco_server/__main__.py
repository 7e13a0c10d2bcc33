from vocoloco_server.cli import main

main()

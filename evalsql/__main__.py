from evalsql.cli import main

main()

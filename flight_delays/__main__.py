from flight_delays.cli.main import main

main()

load_from:
  - python_module:
      module_name: flight_delays.orchestration.definitions
      location_name: flight_delays

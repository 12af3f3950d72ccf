load_from:
  - python_module: corecast_app.definitions

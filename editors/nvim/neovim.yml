# The globals that selene should know of.
base: lua51
globals:
  vim:
    any: true

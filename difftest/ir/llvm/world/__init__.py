"""The world outside a module: playing one to the interpreter, and searching for one."""

"""JavaScriptCore, through its `jsc` shell: IPInt, BBQ and OMG."""

"""SpiderMonkey, through PythonMonkey: Ion and the baseline compiler."""

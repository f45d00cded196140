"""V8, through mini-racer: Liftoff and TurboFan."""

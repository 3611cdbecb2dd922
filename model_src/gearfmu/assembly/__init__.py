"""From a checked Drivetrain to the System of equations that code is generated from."""

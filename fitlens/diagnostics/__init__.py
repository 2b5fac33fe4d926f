"""What a fit says about its rows and its assumptions."""

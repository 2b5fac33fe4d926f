"""What is on the screen: one file for each view or group of panels."""

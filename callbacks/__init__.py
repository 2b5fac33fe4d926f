"""What happens on a gesture. Statistics are the library's; these only pass messages."""

"""What nlgc keeps in order to be quicker, and can always make again: compiled specs and models' answers."""

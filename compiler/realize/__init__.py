"""An MR as text: the template answer, and the forms that models are shown."""

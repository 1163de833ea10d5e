"""What people look at: pictures, the page and explanations."""

"""What people read: the HTML report, and the queries and wording that it shares with the terminal."""

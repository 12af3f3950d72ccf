"""From XBRL facts to standard statement lines and model features."""

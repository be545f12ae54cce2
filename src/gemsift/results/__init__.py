"""The frozen records that jobs return and the report draws."""

"""From a description of a call to SQL text. Nothing here touches a database."""

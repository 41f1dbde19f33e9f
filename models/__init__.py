"""The bundled models. Each is written exactly as a user would write one."""

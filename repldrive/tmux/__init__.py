"""tmux's command language, as a naming layer over the engine's sessions."""

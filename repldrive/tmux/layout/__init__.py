"""How a window is divided among its panes. It is arithmetic only, and rounds as tmux 3.3a does."""

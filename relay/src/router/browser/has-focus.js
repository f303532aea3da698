document.hasFocus();

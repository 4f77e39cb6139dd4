"""The record of real and paper bets: entered, stored, settled, imported and exported."""

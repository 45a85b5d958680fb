import csv

import pytest

from featcoref.report.tables import Table


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =A1", "+1.5", "-2"])
def test_a_spreadsheet_takes_no_cell_for_a_formula_and_numbers_stay_numbers(cell):
    table = Table("t", "T", "", [cell], [[cell]])
    expected = cell if cell in ("+1.5", "-2") else f"'{cell}"
    assert list(csv.reader(table.csv().splitlines())) == [[expected]] * 2

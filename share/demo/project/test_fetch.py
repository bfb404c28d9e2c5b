import unittest

import headers
import retry


class Fetch(unittest.TestCase):
    def test_delays_double(self) -> None:
        self.assertEqual(retry.delays(3), [1, 2, 4])

    def test_a_link_names_its_page_as_http_spells_it(self) -> None:
        self.assertEqual(headers.for_link("/home"), {"Referer": "/home"})

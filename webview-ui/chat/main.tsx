import { startPage } from '../shared/page';
import 'temml/dist/Temml-Local.css';
import './styles/layout.css';
import './styles/cards.css';
import './styles/proposal.css';
import './styles/transcript.css';
import './styles/markdown.css';
import './styles/composer.css';
import { App } from './app';
import { swallowChords } from './keys';

swallowChords();
startPage(<App />);
